/** Whether any of the texts holds what was typed into a filter box, in any letter case. */
export function includesTyped(typed: string, ...texts: string[]): boolean {
  return texts.some((text) => text.toLowerCase().includes(typed.trim().toLowerCase()));
}

/** Opens the browser's file chooser. `onChosen` runs only if something is chosen. */
export function chooseFiles(multiple: boolean, onChosen: (files: File[]) => void) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple });
  input.onchange = () => onChosen([...(input.files ?? [])]);
  input.click();
}

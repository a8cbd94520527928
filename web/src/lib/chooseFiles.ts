/** Opens the browser's file chooser. `use` runs only if something is chosen. */
export function chooseFiles(multiple: boolean, use: (files: File[]) => void) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple });
  input.onchange = () => use([...(input.files ?? [])]);
  input.click();
}

/** Text that the server has not acknowledged, with the version that it was written on. */
export interface Draft {
  markdown: string;
  base: { version: number; markdown: string };
}

/** Keeps a draft in this tab, across a reload or a lapsed sign-in. */
export function draftStore(person: string, page: string) {
  const key = `draft.${person}.${page}`;
  return {
    read: () => JSON.parse(sessionStorage.getItem(key) ?? "null") as Draft | null,
    clear: () => sessionStorage.removeItem(key),
    write(draft: Draft) {
      try {
        sessionStorage.setItem(key, JSON.stringify(draft));
      } catch {
        // The storage is full. The text is still in the editor, which warns before it closes.
      }
    },
  };
}

export type DraftStore = ReturnType<typeof draftStore>;

/** Whether following an address is harmless, as "javascript:" is not. */
export function isSafeAddress(address: string): boolean {
  const protocol = URL.parse(address, "https://atrium.invalid")?.protocol ?? "";
  return ["http:", "https:", "mailto:", "tel:"].includes(protocol);
}

/** The table, and perhaps the view, that an address such as /tables/tbl_…?embed=1 shows. */
export function embedOf(address: string): { id: string; view?: string } | undefined {
  const [, id, view] = /^\/tables\/(\w+)\?embed=(\w+)$/.exec(address) ?? [];
  return id ? { id, view: view === "1" ? undefined : view } : undefined;
}

export const embedAddress = (table: string, view = "1") => `/tables/${table}?embed=${view}`;

import { FileQuestion } from "lucide-react";
import { useState } from "react";
import { useRead } from "@/api/hooks";
import { useCommon } from "@/i18n/common";
import { Button } from "@/ui/Button";
import { cn } from "@/ui/cn";
import { Empty } from "@/ui/Empty";
import { Loaded, Skeleton } from "@/ui/Loaded";
import { Segments } from "@/ui/Segments";
import { Table } from "@/ui/Table";
import { inlineAddress, pageAddress, type FileInfo } from "./addresses";
import { useMessages } from "./messages";

// Nothing here frames a file or puts its markup into the document: HTML and SVG show as text.

export function Preview({ file }: { file: FileInfo }) {
  const t = useMessages();
  const [family] = file.mediaType.split("/");
  const src = file.previewUrl && inlineAddress(file);

  if (src && family === "image") {
    return <img src={src} alt={file.name} className="mx-auto max-h-[75dvh] max-w-full card" />;
  }
  if (src && family === "video") return <video src={src} controls className="w-full card" />;
  if (src && family === "audio") return <audio src={src} controls className="w-full" />;
  if (file.text === "pending") return <Skeleton />;
  if (file.pages) return <Paged file={file} pages={file.pages} />;
  if (file.text === "none") {
    return (
      <Empty icon={FileQuestion} title={t.noPreview} hint={file.textNote ?? t.noPreviewHint} />
    );
  }
  return /csv|tab-separated|spreadsheet/.test(file.mediaType) ? (
    <Sheets file={file} />
  ) : (
    <Text file={file} />
  );
}

const pagesAtOnce = 10;

/** A document as pictures of its pages, or as text that can be selected and commented on. */
function Paged({ file, pages }: { file: FileInfo; pages: number }) {
  const t = useMessages();
  const common = useCommon();
  const [view, setView] = useState<keyof typeof t.views>("pages");
  const [shown, setShown] = useState(pagesAtOnce);
  return (
    <div className="flex flex-col gap-3">
      {file.text === "ready" && (
        <Segments label={t.show} options={t.views} value={view} onChange={setView} />
      )}
      {view === "text" && <Text file={file} />}
      {view === "pages" &&
        Array.from({ length: Math.min(shown, pages) }, (_, index) => (
          <img
            key={index}
            src={pageAddress(file, index + 1)}
            alt={t.page(index + 1, pages)}
            loading="lazy"
            className="aspect-[auto_1/1.414] w-full card"
          />
        ))}
      {view === "pages" && shown < pages && (
        <Button className="self-center" onClick={() => setShown(shown + pagesAtOnce)}>
          {common.loadMore}
        </Button>
      )}
    </div>
  );
}

function Text({ file }: { file: FileInfo }) {
  return (
    <div
      className={cn(
        "card p-5 leading-relaxed wrap-anywhere whitespace-pre-wrap",
        file.charset && "font-mono text-[13px]",
      )}
    >
      <TextFrom file={file} offset={0} />
    </div>
  );
}

function TextFrom({ file, offset }: { file: FileInfo; offset: number }) {
  const common = useCommon();
  const [more, setMore] = useState(false);
  const { id, version } = file;
  const part = useRead("file.read", { id, version, as: "text", offset, limit: 50_000 });
  return (
    <Loaded query={part}>
      {({ text, next }) => (
        <>
          {text}
          {!!next && more && <TextFrom file={file} offset={next} />}
          {!!next && !more && (
            <Button className="mx-auto mt-4 flex font-sans" onClick={() => setMore(true)}>
              {common.loadMore}
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}

/** The first rows of a spreadsheet. One that cannot be read as a table is shown as text. */
function Sheets({ file }: { file: FileInfo }) {
  const t = useMessages();
  const [sheet, setSheet] = useState<string>();
  const { id, version } = file;
  const input = { id, version, sheet, as: "tables", limit: 200 } as const;
  const read = useRead("file.read", input, { keepPrevious: true });
  if (read.isPending) return <Skeleton />;

  const { tables, sheets = [], next } = read.data ?? {};
  const [header, ...rows] = tables?.[0]?.rows ?? [];
  if (!header && sheets.length < 2) return <Text file={file} />;
  return (
    <div className="flex flex-col gap-3 [&_td]:whitespace-nowrap">
      {sheets.length > 1 && (
        <Segments
          label={t.show}
          options={Object.fromEntries(sheets.map((name) => [name, name]))}
          value={sheet ?? sheets[0] ?? ""}
          onChange={setSheet}
        />
      )}
      <Table label={file.name} columns={header ?? []}>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </Table>
      {!!next && <p className="text-muted">{t.firstRows}</p>}
    </div>
  );
}

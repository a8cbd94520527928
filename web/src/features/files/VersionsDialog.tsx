import { Download } from "lucide-react";
import { useAction, usePages } from "@/api/hooks";
import { Byline } from "@/features/workspace/Byline";
import { useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { Button, buttonStyle } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { List, Row } from "@/ui/List";
import { Loaded, LoadMore } from "@/ui/Loaded";
import { ErrorNotice } from "@/ui/Notice";
import { downloadAddress } from "./addresses";
import { useMessages } from "./messages";

export function VersionsDialog(props: { id: string; editable: boolean; onClose: () => void }) {
  const { id, onClose } = props;
  const t = useMessages();
  const format = useFormat();
  const versions = usePages("file.versions", { id });
  const restore = useAction("file.restore", onClose);
  const baseVersion = versions.data?.[0]?.version;

  return (
    <Dialog title={t.versions} onClose={onClose}>
      <Loaded query={versions}>
        {(items) => (
          <List>
            {items.map((file) => (
              <Row
                key={file.version}
                title={`${t.version(file.version)} · ${format.bytes(file.size)}`}
                detail={<Byline person={file.author} agent={file.agent} at={file.createdAt} />}
              >
                {file.version === baseVersion && <Badge>{t.current}</Badge>}
                {file.version !== baseVersion && props.editable && (
                  <Button
                    className="text-ink"
                    disabled={restore.isPending}
                    onClick={() => restore.mutate({ id, version: file.version, baseVersion })}
                  >
                    {t.restore}
                  </Button>
                )}
                <a
                  href={downloadAddress(file)}
                  download
                  aria-label={t.downloadVersion(file.version)}
                  className={buttonStyle("ghost")}
                >
                  <Download />
                </a>
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      <LoadMore query={versions} />
      <ErrorNotice error={restore.error} />
    </Dialog>
  );
}

import { useCommon } from "@/i18n/common";
import { Button } from "./Button";
import { CopyField } from "./CopyField";
import { Dialog } from "./Dialog";

/** Hands over a link or token that the server shows only once. */
export function SecretDialog(props: {
  title: string;
  description: string;
  label: string;
  secret: string;
  onClose: () => void;
}) {
  const common = useCommon();
  return (
    <Dialog title={props.title} description={props.description} onClose={props.onClose}>
      <CopyField label={props.label} value={props.secret} />
      <Button variant="primary" className="self-end" onClick={props.onClose}>
        {common.done}
      </Button>
    </Dialog>
  );
}

import { Plug } from "lucide-react";
import { Button } from "@/ui/Button";
import { useDialog } from "@/ui/useDialog";
import { ConnectDialog } from "./ConnectDialog";
import { useMessages } from "./messages";

export function ConnectButton() {
  const t = useMessages();
  const dialog = useDialog();
  return (
    <>
      <Button icon={Plug} onClick={() => dialog.show(<ConnectDialog onClose={dialog.close} />)}>
        {t.connect}
      </Button>
      {dialog.element}
    </>
  );
}

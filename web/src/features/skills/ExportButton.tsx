import { Download } from "lucide-react";
import { useAction } from "@/api/hooks";
import { localAddress } from "@/features/tables/transfer/runTask";
import { Button } from "@/ui/Button";
import { toastOnError } from "@/ui/toast";

export function ExportButton({ ids, label }: { ids: string[]; label: string }) {
  const pack = useAction("skill.export", ({ url, name }) => {
    Object.assign(document.createElement("a"), { href: localAddress(url), download: name }).click();
  });
  return (
    <Button
      icon={Download}
      busy={pack.isPending}
      onClick={() => pack.mutate({ ids }, toastOnError)}
    >
      {label}
    </Button>
  );
}

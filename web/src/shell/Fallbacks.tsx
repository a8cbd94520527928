import { Button } from "@/ui/Button";
import { NotFound } from "@/ui/Empty";
import { ErrorNotice } from "@/ui/Notice";
import { Screen } from "@/ui/Screen";
import { useMessages } from "./messages";

export function Missing() {
  return (
    <Screen>
      <NotFound />
    </Screen>
  );
}

/** Reloading also mends the usual cause: the server was upgraded and its old scripts are gone. */
export function Crashed({ error }: { error: unknown }) {
  const t = useMessages();
  const reload = <Button onClick={() => location.reload()}>{t.reload}</Button>;
  return (
    <Screen>
      <ErrorNotice error={{ message: String(error) }} action={reload} />
    </Screen>
  );
}

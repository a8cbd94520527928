import { useMutation } from "@tanstack/react-query";
import { auth } from "@/api/auth";
import { useCommon } from "@/i18n/common";
import { useFields } from "@/lib/useFields";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Input } from "@/ui/Input";
import { ErrorNotice } from "@/ui/Notice";
import { Entrance } from "./Entrance";
import { useMessages } from "./messages";

export function SignIn() {
  const t = useMessages();
  const common = useCommon();
  const form = useFields({ email: "", password: "" });
  // A full load leaves nothing in memory from whoever was signed in before.
  const signIn = useMutation({ mutationFn: auth.login, onSuccess: () => location.reload() });

  return (
    <Entrance title={t.signIn} hint={t.signInHint}>
      <Form onSubmit={() => signIn.mutate(form.values)}>
        <Field label={common.email}>
          <Input type="email" autoComplete="username" required autoFocus {...form.text("email")} />
        </Field>
        <Field label={t.password}>
          <Input
            type="password"
            autoComplete="current-password"
            required
            {...form.text("password")}
          />
        </Field>
        <ErrorNotice error={signIn.error} />
        <Button type="submit" variant="primary" busy={signIn.isPending || signIn.isSuccess}>
          {t.signIn}
        </Button>
      </Form>
    </Entrance>
  );
}

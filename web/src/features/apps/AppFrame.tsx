import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useMe } from "@/api/me";
import { locales, useLanguage } from "@/i18n/language";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { connect, type Host } from "./bridge";
import { documentFor } from "./document";
import { useMessages } from "./messages";

type Props = { title: string; page: string } & Pick<Host, "call"> &
  Partial<Pick<Host, "onProblem">>;

/** Runs an app's page in its sandbox. It keeps the page that it began with: give it a key. */
export function AppFrame(props: Props) {
  const t = useMessages();
  const [left, setLeft] = useState(false);
  if (!left) return <Sandbox {...props} onLeft={() => setLeft(true)} />;
  const reopen = <Button onClick={() => setLeft(false)}>{t.reopen}</Button>;
  return (
    <Notice tone="warning" title={t.left} action={reopen}>
      {t.leftHint}
    </Notice>
  );
}

function Sandbox({ title, page, ...host }: Props & Pick<Host, "onLeft">) {
  const { id, name } = useMe();
  const language = locales[useLanguage()];
  const frame = useRef<HTMLIFrameElement>(null);
  const [height, onHeight] = useState(240);
  const start = useEffectEvent((element: HTMLIFrameElement) => {
    const html = documentFor(page, { user: { id, name }, language });
    const stop = connect(element, title, html, { onProblem: () => undefined, ...host, onHeight });
    // Only now, or the frame could speak before anyone listens.
    element.src = "/api/app-frame";
    return stop;
  });
  useEffect(() => (frame.current ? start(frame.current) : undefined), []);

  // The page keeps 4px around itself for focus rings, which the margin takes back.
  return (
    <iframe
      ref={frame}
      title={title}
      sandbox="allow-scripts allow-forms"
      className="-m-1 w-[calc(100%+0.5rem)] max-w-none shrink-0"
      style={{ height }}
    />
  );
}

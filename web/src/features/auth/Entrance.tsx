import type { ReactNode } from "react";
import { languageNames, setLanguage, useLanguage } from "@/i18n/language";
import { Logo } from "@/ui/Logo";
import { useDocumentTitle } from "@/ui/Screen";
import { Segments } from "@/ui/Segments";
import { useMessages } from "./messages";

/** The frame of the screens that come before the shell: sign-in, set-up and joining. */
export function Entrance(props: { title: string; hint?: string; children?: ReactNode }) {
  const t = useMessages();
  const language = useLanguage();
  useDocumentTitle(props.title);
  return (
    <main className="flex min-h-dvh flex-col items-center gap-6 bg-panel px-4 pt-[12dvh] pb-8">
      <Logo />
      <div className="flex w-full max-w-md flex-col gap-5 card p-6 sm:p-8">
        <header>
          <h1 className="text-lg font-semibold tracking-tight">{props.title}</h1>
          {props.hint && <p className="mt-1 text-muted">{props.hint}</p>}
        </header>
        {props.children}
      </div>
      <Segments
        label={t.language}
        options={languageNames}
        value={language}
        onChange={setLanguage}
      />
    </main>
  );
}

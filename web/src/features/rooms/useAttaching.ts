import { useState } from "react";
import { call } from "@/api/actions";
import { upload } from "@/api/upload";
import type { Draft } from "./drafts";

interface Sending {
  file: File;
  sent: number;
  cancel: AbortController;
}

/** Uploads files into a room, one after another, and hands over each that has arrived. */
export function useAttaching(room: string, onArrived: (file: Draft["files"][number]) => void) {
  const [sending, setSending] = useState<Sending[]>([]);
  const [error, setError] = useState<Error | null>(null);

  async function send({ file, cancel }: Sending) {
    const show = (sent: number) =>
      setSending((all) => all.map((one) => (one.cancel === cancel ? { ...one, sent } : one)));
    try {
      cancel.signal.throwIfAborted();
      const bytes = await upload(file, show, cancel.signal);
      const { id } = await call("file.create", { parent: room, upload: bytes.id });
      onArrived({ id, name: file.name });
    } catch (cause) {
      if (!cancel.signal.aborted) setError(cause as Error);
    }
    setSending((all) => all.filter((one) => one.cancel !== cancel));
  }

  async function attach(files: File[]) {
    const added = files.map((file) => ({ file, sent: 0, cancel: new AbortController() }));
    setError(null);
    setSending((all) => [...all, ...added]);
    for (const one of added) await send(one);
  }

  return { sending, error, attach: (files: Iterable<File>) => void attach([...files]) };
}

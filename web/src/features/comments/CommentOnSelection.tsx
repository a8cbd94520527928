import { MessageSquare } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { useSelectedText } from "@/lib/useSelectedText";
import { Button } from "@/ui/Button";
import { useMessages } from "./messages";

/** Offers to comment on whatever text is selected inside it. */
export function CommentOnSelection(props: {
  enabled: boolean;
  onComment: (quote: string) => void;
  children: ReactNode;
}) {
  const t = useMessages();
  const area = useRef<HTMLDivElement>(null);
  const selected = useSelectedText(area);
  return (
    <div>
      <div ref={area}>{props.children}</div>
      {props.enabled && selected && (
        <div className="sticky bottom-20 flex h-0 items-end justify-center">
          <Button
            variant="primary"
            icon={MessageSquare}
            className="shadow-float"
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => props.onComment(selected)}
          >
            {t.onSelection}
          </Button>
        </div>
      )}
    </div>
  );
}

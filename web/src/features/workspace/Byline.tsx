import { Time } from "@/ui/Time";
import { useMessages } from "./messages";

/** Who did something and when. An agent is named with the person that it worked for. */
export function Byline(props: { person: { name: string }; agent?: { name: string }; at: string }) {
  const t = useMessages();
  const { person, agent } = props;
  return (
    <>
      <span className="font-medium">
        {agent ? t.agentFor(agent.name, person.name) : person.name}
      </span>
      <span className="text-muted">
        {" · "}
        <Time at={props.at} />
      </span>
    </>
  );
}

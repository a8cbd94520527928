import { Time } from "@/ui/Time";
import { useMessages } from "./messages";

interface Named {
  id: string;
  name: string;
}

/** Who did something and when. An agent is named with the person that it worked for, if any. */
export function Byline(props: { person: Named; agent?: Named; at: string }) {
  const t = useMessages();
  const { person, agent } = props;
  return (
    <>
      <span className="font-medium">
        {agent && agent.id !== person.id ? t.agentFor(agent.name, person.name) : person.name}
      </span>
      <span className="text-muted">
        {" · "}
        <Time at={props.at} />
      </span>
    </>
  );
}

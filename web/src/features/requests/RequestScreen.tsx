import { Link, useParams } from "@tanstack/react-router";
import { useRead } from "@/api/hooks";
import { RunStats } from "@/features/trace/RunStats";
import { StepList } from "@/features/trace/Trace";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader, Section } from "@/ui/Screen";
import { Time } from "@/ui/Time";
import { useMessages } from "./messages";
import { RequestCard } from "./RequestCard";
import { isOpen, RequestStatus, type Request } from "./RequestStatus";

export default function RequestScreen() {
  const { id } = useParams({ from: "/app/requests/$id" });
  const request = useRead("a2a.get", { id });
  return (
    <Screen>
      <Loaded query={request}>{(data) => <RequestView request={data} />}</Loaded>
    </Screen>
  );
}

function RequestView({ request }: { request: Request }) {
  const t = useMessages();
  const { agent } = request;
  const byline = (
    <div className="flex flex-wrap items-center gap-2">
      <span role="status" className="flex">
        <RequestStatus request={request} />
      </span>
      <Link to="/agents/$id" params={{ id: agent.id }} className="rounded hover:text-ink">
        {agent.name}
      </Link>
      ·<Time at={request.createdAt} />
    </div>
  );

  return (
    <>
      <ScreenHeader title={t.requestTo(agent.name)} description={byline} />
      <RequestCard request={request} untitled />
      {request.mayTrace && <Work request={request} />}
    </>
  );
}

/** The specialist's own trace, which its owners alone may read. */
function Work({ request }: { request: Request }) {
  const t = useMessages();
  const trace = useRead("a2a.trace", { id: request.id });
  return (
    <Section title={t.work(request.agent.name)} description={t.workHint}>
      <Loaded query={trace}>
        {({ runs, items }) =>
          runs.map((run) => (
            <div key={run.id} className="flex flex-col gap-3">
              <RunStats run={run} />
              <StepList
                steps={items.filter(({ runId }) => runId === run.id)}
                ended={!isOpen(request)}
              />
            </div>
          ))
        }
      </Loaded>
    </Section>
  );
}

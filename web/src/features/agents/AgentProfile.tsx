import type { Agent } from "@/api/types";
import { usePrincipalOptions } from "@/features/members/usePrincipalOptions";
import { useMessages as useModelMessages } from "@/features/models/messages";
import { roles } from "@/features/models/PolicyFields";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { Fact, Facts } from "@/ui/Facts";
import { labelOf, type Option } from "@/ui/Picker";
import { Section } from "@/ui/Screen";
import { budgetLimits } from "./budget";
import { useMessages } from "./messages";
import { usePatternOptions } from "./usePatternOptions";

/** An agent's settings, to read. */
export function AgentProfile({ agent }: { agent: Agent }) {
  const t = useMessages();
  const common = useCommon();
  const format = useFormat();
  const roleNames = useModelMessages().roles;
  const actions = usePatternOptions("action");
  const skills = usePatternOptions("skill");
  const principals = usePrincipalOptions("person", "group");
  const requests = agent.access === "own" && agent.requests;
  const { requireApprovalFor = [], approver } = agent.policy;

  const named = (values: string[], options: Option[]) =>
    values.map((value) => labelOf(options, value));
  const models = roles.flatMap((role) => {
    const chosen = agent.modelPolicy[role];
    return chosen ? `${roleNames[role]}: ${chosen.join(" → ")}` : [];
  });
  const budget = budgetLimits.flatMap(({ name, scale }) => {
    const limit = agent.budget[name];
    return limit ? `${t.budgets[name]}: ${format.number(limit / scale)}` : [];
  });

  return (
    <Section title={t.profile}>
      <div className="card p-4">
        <Facts>
          <Fact label={t.access}>{t.accessHints[agent.access]}</Fact>
          {requests && (
            <>
              <Tags label={t.senders} tags={named(requests.from, principals)} none={t.nobody} />
              <Fact label={t.replies}>{t.reviews[requests.review ? "reviewed" : "direct"]}</Fact>
            </>
          )}
          <Tags label={t.allowed} tags={named(agent.allowedCapabilities, actions)} none={t.all} />
          <Tags
            label={t.denied}
            tags={named(agent.deniedCapabilities, actions)}
            none={common.none}
          />
          <Tags label={t.skills} tags={named(agent.allowedSkills, skills)} none={t.all} />
          <Tags label={t.mcpTools} tags={named(agent.mcpTools, actions)} none={t.default} />
          <Tags
            label={t.needsApproval}
            tags={named(requireApprovalFor, actions)}
            none={t.default}
          />
          <Fact label={t.approver}>{approver ? labelOf(principals, approver) : t.theAsker}</Fact>
          <Tags label={t.models} tags={models} none={t.organisations} />
          <Tags label={t.budget} tags={budget} none={t.default} />
          <Fact label={t.instructions}>
            <span className="whitespace-pre-wrap">{agent.instructions || common.none}</span>
          </Fact>
        </Facts>
      </div>
    </Section>
  );
}

function Tags({ label, tags, none }: { label: string; tags: string[]; none: string }) {
  return (
    <Fact label={label}>
      <div className="flex flex-wrap gap-1">
        {tags.length === 0 ? none : tags.map((tag) => <Badge key={tag}>{tag}</Badge>)}
      </div>
    </Fact>
  );
}

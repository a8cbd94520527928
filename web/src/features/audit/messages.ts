import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    audit: "Audit",
    auditHint: "Every change, and every call by an agent. Contents stay private, even from admins.",
    when: "When",
    person: "Person",
    agent: "Agent",
    capability: "Capability",
    outcome: "Outcome",
    any: "Any",
    nothing: "No records match",
    nothingHint: "Set a filter back to Any to see more.",
  },
  zh: {
    audit: "审计",
    auditHint: "每一次更改，以及智能体的每一次调用。具体内容不公开，管理员也看不到。",
    when: "时间",
    person: "人员",
    agent: "智能体",
    capability: "能力",
    outcome: "结果",
    any: "全部",
    nothing: "没有匹配的记录",
    nothingHint: "把筛选条件改回“全部”即可看到更多记录。",
  },
});

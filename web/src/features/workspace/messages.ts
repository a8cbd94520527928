import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    spaces: "Spaces",
    newSpace: "New space",
    newSpaceHint: "A space holds pages. It is private until you share it.",
    toggle: (title: string) => `Pages in ${title}`,
    noPages: "No pages yet",
    noPagesHint: "Ask an agent to write one, and name this space in your goal.",
    version: (version: number) => `Version ${version}`,
    share: "Share",
    shareTitle: (title: string) => `Share “${title}”`,
    who: "Person, group or agent",
    role: "Role",
    roles: { viewer: "Viewer", commenter: "Commenter", editor: "Editor", owner: "Owner" },
    inherited: "Inherited",
  },
  zh: {
    spaces: "空间",
    newSpace: "新建空间",
    newSpaceHint: "空间用来存放页面。共享之前，只有你能看到。",
    toggle: (title) => `${title} 中的页面`,
    noPages: "还没有页面",
    noPagesHint: "让智能体来写一个吧，在目标里提到这个空间即可。",
    version: (version) => `第 ${version} 版`,
    share: "共享",
    shareTitle: (title) => `共享“${title}”`,
    who: "人员、群组或智能体",
    role: "角色",
    roles: { viewer: "查看者", commenter: "评论者", editor: "编辑者", owner: "所有者" },
    inherited: "继承",
  },
});

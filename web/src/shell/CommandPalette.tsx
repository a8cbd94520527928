import { useNavigate, type NavigateOptions } from "@tanstack/react-router";
import { Bot, Folder, Languages, SunMoon, Target, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { useAll, useRead } from "@/api/hooks";
import { languageNames, languages, setLanguage } from "@/i18n/language";
import { Command, CommandGroup, CommandItem } from "@/ui/Command";
import { dialogStyle, Modal } from "@/ui/Dialog";
import { setTheme, themes } from "@/ui/theme";
import { useMessages } from "./messages";
import { usePlaces } from "./places";

interface Entry {
  id: string;
  icon: LucideIcon;
  label: string;
  run: () => void;
}

export function CommandPalette({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const [search, setSearch] = useState("");
  const groups = Object.entries(useEntries()).filter(([, entries]) => entries.length > 0);

  return (
    <Modal label={t.jump} onClose={onClose} className={dialogStyle}>
      <Command label={t.jump} search={search} onSearch={setSearch}>
        {groups.map(([heading, entries]) => (
          <CommandGroup key={heading} heading={heading}>
            {entries.map(({ id, icon: Icon, label, run }) => (
              <CommandItem
                key={id}
                value={id}
                keywords={[label]}
                onSelect={() => {
                  onClose();
                  run();
                }}
              >
                <Icon className="text-muted" />
                <span className="truncate">{label}</span>
              </CommandItem>
            ))}
          </CommandGroup>
        ))}
      </Command>
    </Modal>
  );
}

/** Everything that the palette offers, under its headings. */
function useEntries(): Record<string, Entry[]> {
  const t = useMessages();
  const navigate = useNavigate();
  const places = usePlaces();
  const goals = useRead("goal.list", { limit: 20 }).data?.items ?? [];
  const agents = useAll("agent.list", {}).data ?? [];
  const spaces = useAll("resource.list", {}).data ?? [];

  const opens = (link: NavigateOptions) => () => void navigate(link);

  return {
    [t.goTo]: places.map(({ id, icon, label, to }) => ({ id, icon, label, run: opens({ to }) })),
    [t.places.goals]: goals.map(({ id, description }) => ({
      id,
      icon: Target,
      label: description,
      run: opens({ to: "/goals/$id", params: { id } }),
    })),
    [t.places.agents]: agents.map(({ id, name }) => ({
      id,
      icon: Bot,
      label: name,
      run: opens({ to: "/agents/$id", params: { id } }),
    })),
    [t.spaces]: spaces.map(({ id, title }) => ({
      id,
      icon: Folder,
      label: title,
      run: opens({ to: "/spaces/$id", params: { id } }),
    })),
    [t.preferences]: [
      ...themes.map((theme) => ({
        id: theme,
        icon: SunMoon,
        label: `${t.theme}: ${t.themes[theme]}`,
        run: () => setTheme(theme),
      })),
      ...languages.map((language) => ({
        id: language,
        icon: Languages,
        label: `${t.language}: ${languageNames[language]}`,
        run: () => setLanguage(language),
      })),
    ],
  };
}

import { SearchX } from "lucide-react";
import { useState } from "react";
import { useAll } from "@/api/hooks";
import { useDebounced } from "@/lib/useDebounced";
import { Empty } from "@/ui/Empty";
import { SearchInput } from "@/ui/Input";
import { Loaded } from "@/ui/Loaded";
import { Screen, ScreenHeader } from "@/ui/Screen";
import { CapabilityList } from "./CapabilityList";
import { useMessages } from "./messages";

export default function CapabilitiesScreen() {
  const t = useMessages();
  const [typed, setTyped] = useState("");
  const query = useDebounced(typed.trim());
  const all = useAll("capability.list", { types: ["action"] });
  const found = useAll(
    "capability.search",
    { query, types: ["action"], limit: 30 },
    { enabled: query !== "", keepPrevious: true },
  );
  const businessFirst = { ...all, data: all.data?.toSorted((a, b) => a.level - b.level) };

  return (
    <Screen>
      <ScreenHeader title={t.capabilities} description={t.capabilitiesHint} />
      <div className="flex flex-col gap-3">
        <SearchInput
          label={t.search}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Loaded
          query={query ? found : businessFirst}
          empty={<Empty icon={SearchX} title={t.nothing} hint={t.nothingHint} />}
        >
          {(items) => <CapabilityList items={items} />}
        </Loaded>
      </div>
    </Screen>
  );
}

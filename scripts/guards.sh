#!/usr/bin/env bash
# Shows that the leak test fails when any one guard is taken out of the product.
#
#   scripts/guards.sh [GUARD...]
#
# The product has no switch for this. Patched copies of its files go into one
# build overlay, in which each guard steps aside if REMOVED_GUARD names it, so
# that a single build serves for them all.
set -euo pipefail
cd "$(dirname "$0")/.."

# How many seeds may be played before a removal counts as unnoticed.
seeds=${SEEDS:-12}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
guards=()

die() {
  echo "guards: $*" >&2
  exit 1
}

# guard NAME FILE OLD NEW replaces the one OLD in internal/FILE. In NEW, GONE is
# true when the guard is removed, and KEPT stands for OLD.
guard() {
  local name=$1 file=internal/$2 old=$3 new=$4 copy text
  copy=$work/$file
  if [ ! -e "$copy" ]; then
    mkdir -p "${copy%/*}"
    cp "$file" "$copy"
    printf '%s\n\nimport "os"\n\nfunc guardRemoved(name string) bool { return os.Getenv("REMOVED_GUARD") == name }\n' \
      "$(grep -m1 '^package ' "$file")" >"${copy%/*}/guard_removed.go"
  fi
  text=$(<"$copy")
  [[ $text == *"$old"* && ${text#*"$old"} != *"$old"* ]] || die "the patch for $name no longer applies: $file must hold exactly one: $old"
  new=${new//GONE/"guardRemoved(\"$name\")"}
  printf '%s\n' "${text/"$old"/"${new//KEPT/"$old"}"}" >"$copy"
  [[ " ${guards[*]} " == *" $name "* ]] || guards+=("$name")
}

# Authority.
guard action-roles kernel/action/pipeline.go 'range b.needs {' 'KEPT if GONE && need.Role == access.Viewer { c.Read(need.Resource); continue };'
guard chain-agent kernel/access/authority.go '!agent.Borrows &&' '!GONE && KEPT'
guard chain-asker kernel/access/predicate.go 'range c.Holders() {' 'KEPT if GONE && holder == c.Asker.ID && len(c.Holders()) > 1 { continue };'
guard audience kernel/access/predicate.go 'c.Authority.Audience != ""' '!GONE && KEPT'
guard loan-expiry kernel/access/loan.go 'range l.From {' 'KEPT if GONE { break };'
guard listing kernel/access/listing.go 'c.Can("r.id", Viewer),' 'store.When(!GONE, "?", c.Can("r.id", Viewer)),'

# What records its sources.
guard read-sources kernel/action/pipeline.go 'if need.Role == access.Viewer {' 'if !GONE && need.Role == access.Viewer {'
guard search-sources workspace/search/query.go 'c.Read(sources...)' 'if !GONE { KEPT }'
guard room-as-source agent/goal/history.go 'if h.others {' 'if !GONE && h.others {'
guard summary-sources agent/goal/past.go '"sources": told.sources' '"sources": map[bool]access.SetID{false: told.sources}[GONE]'

# What a model is shown.
guard history agent/goal/history.go 'kept) && h.visible[s.Sources]' 'kept) && (GONE || h.visible[s.Sources])'
guard overheard agent/goal/history.go 'kept && h.visible[remark.Sources]' 'kept && (GONE || h.visible[remark.Sources])'
guard recall agent/goal/scene.go 'if visible {' 'if GONE || visible {'
guard recall agent/goal/history.go 'h.visible[recalled.Sources]' 'GONE || KEPT'

# What a person is shown.
guard message-placeholder workspace/room/reading.go '!visible[e.Sources]' '!GONE && KEPT'
guard comment-placeholder workspace/comment/list.go '!visible[r.Sources]' '!GONE && KEPT'
guard trace agent/goal/trace.go 'if visible[s.Sources] &&' 'if (GONE || visible[s.Sources]) &&'
guard report agent/goal/goals.go 'if visible {' 'if GONE || visible {'
guard turn-progress agent/goal/turns.go 'case !visible:' 'case !GONE && !visible:'
guard execution kernel/action/execution.go 'err == nil && !visible' '!GONE && KEPT'
guard request-placeholder agent/a2a/reading.go 's.show(ctx, c, r, visible)' 's.show(ctx, c, r, GONE || visible)'
guard request-trace agent/goal/trace.go '!visible[s.Sources]' '!GONE && KEPT'
guard search-predicate workspace/search/narrow.go 'opens("near.resource_id", kinds...)' 'store.When(!GONE, "?", KEPT)'
guard search-predicate workspace/search/narrow.go 'c.Opens(room)' 'map[bool]store.SQL{false: KEPT, true: store.Expr("SELECT id FROM resources")}[GONE]'
guard search-source-check workspace/search/narrow.go 'c.CanSee("p.sources")' 'store.When(!GONE, "?", KEPT)'
guard inbox-place workspace/inbox/actions.go 'c.CanOpen("n.place")' 'store.When(!GONE, "?", KEPT)'
guard inbox-excerpt workspace/inbox/actions.go 'c.CanSee("n.sources")' 'store.When(!GONE, "?", KEPT)'
guard stream-live kernel/event/follow.go 'access.Audience(e.ResourceID, e.PrincipalID)' 'map[bool]store.SQL{false: KEPT, true: store.Expr("SELECT id FROM principals")}[GONE]'
guard stream kernel/event/event.go 'caller.Can("e.resource_id", access.Viewer)' 'store.When(!GONE, "?", KEPT)'

# Memory.
guard memory-readers kernel/access/recall.go 'c.CanSee(column),' 'store.When(!GONE, "?", c.CanSee(column)),'
guard memory-trash kernel/access/recall.go 'Intact(column))' 'store.When(!GONE, "?", Intact(column)))'
guard memory-room agent/memory/search.go 'case room == "" ||' 'case GONE || room == "" ||'
guard memory-sources agent/memory/write.go 'sources.With(own...)' 'map[bool]access.Sources{false: sources}[GONE].With(own...)'
guard memory-uncited agent/memory/consolidate/finding.go 'item, err := s.Ontology.Add(' 'if GONE { seen = slices.DeleteFunc(slices.Clone(seen), func(b memory.Item) bool { return !slices.Contains(f.Cited.V, b.ID) }) }; KEPT'
guard memory-derived agent/memory/remove.go 'slices.Concat(items, derived)' 'slices.Concat(items, map[bool][]string{false: derived}[GONE])'
guard memory-same-readers agent/memory/consolidate/reflect.go 'if !same {' 'if !GONE && !same {'
guard memory-entities agent/memory/read.go 'visible(c, "recalled")' 'store.When(!GONE, "?", KEPT)'

# Cards.
guard disclosure-card kernel/action/disclosure.go 'c.IsPerson() || len(carried) == 0' 'GONE || KEPT'
guard card-placeholder org/oversight/approvals.go 'shown.Hidden = !visible' 'shown.Hidden = !GONE && !visible'

# Sandboxes. Their other guards stand behind the sources too, so no one removal leaks.
guard mount-listing kernel/access/outline.go 'Live, c.Can("r.id", Viewer))
}

// Openable' 'Live, store.When(!GONE, "?", c.Can("r.id", Viewer)))
}

// Openable'
guard mount-pages sandbox/view/workspace.go 'v.Access.Openable(ctx, c.Caller, ids);' 'func() ([]string, error) { if GONE { return ids, nil }; return v.Access.Openable(ctx, c.Caller, ids) }();'
guard mount-sources sandbox/broker/sandbox.go 'if len(more) == 0 {' 'if GONE || len(more) == 0 {'

for name; do
  [[ " ${guards[*]} " == *" $name "* ]] || die "there is no guard $name. There are: ${guards[*]}"
done
[ $# = 0 ] || guards=("$@")

replacements=$(cd "$work" && find internal -name '*.go' | while read -r file; do
  printf '"%s": "%s",' "$OLDPWD/$file" "$work/$file"
done)
echo "{\"Replace\": {${replacements%,}}}" >"$work/overlay.json"
go test -vet=off -overlay "$work/overlay.json" -c -o "$work/leak.test" ./test/leak

# play GUARD FIRST COUNT plays some seeds without a guard.
play() { REMOVED_GUARD=$1 "$work/leak.test" -test.run NoMarkerLeaks -test.timeout 30m -seed "$2" -seeds "$3" >"$work/$1.log" 2>&1; }

# try GUARD notes the first seed that finds a leak. Any other failure does not count.
try() {
  local seed leak
  for seed in $(seq "$seeds"); do
    if ! play "$1" "$seed" 1 && leak=$(grep -m1 -o 'LEAK: .*' "$work/$1.log"); then
      echo "$seed" >"$work/$1.seed"
      printf '%-20s seed %-2d %.110s\n' "$1" "$seed" "${leak#LEAK: }"
      return
    fi
  done
  printf '%-20s UNNOTICED in %d seeds, of which the last said:\n%s\n' "$1" "$seeds" "$(head -n 4 "$work/$1.log" | cut -c 1-300)"
}

export -f play try
export work seeds
printf '%s\n' "${guards[@]}" | xargs -P "${JOBS:-2}" -n 1 bash -c 'try "$0"'

missed=()
for name in "${guards[@]}"; do
  [ -e "$work/$name.seed" ] || missed+=("$name")
done
[ ${#missed[@]} = 0 ] || die "not shown: ${missed[*]}"

# Those failures show nothing unless the same build passes the same seeds whole.
play none 1 "$(sort -n "$work"/*.seed | tail -n 1)" || die "the test fails with every guard in place: $(<"$work/none.log")"
echo "The leak test noticed each of ${#guards[@]} removals."

# health.sh [APPLICATION] reports on the server, and on one application or all.
need df flock timeout
[ -z "$1" ] || enter "$1"

say uptime "$(cut -d. -f1 /proc/uptime)"
say load "$(cut -d' ' -f2 /proc/loadavg)"
say cpus "$(nproc)"
say memory "$(awk '/^MemTotal:/ { total = $2 } /^MemAvailable:/ { free = $2 } END { print total, free }' /proc/meminfo)"
for folder in / "$apps"; do
  [ -d "$folder" ] && say disk "$(df -Pk "$folder/." | awk 'END { print $(NF-3), $(NF-2), $NF }')"
done

examine() {
  enter "$1"
  release=$(release_at current) before=$(release_at previous) last=$(cat .outcome 2>/dev/null) state=undeployed
  [ "$last" = running ] && flock -n .lock true && last=interrupted
  if [ -n "$release" ]; then
    # A file, since a pipe would stay open for as long as anything that the hook left behind.
    output=$(mktemp) state=healthy
    hook health "$release" 10 >"$output" 2>&1 || { state=unhealthy && echo "== $1" && cat "$output"; }
    rm -f "$output"
  fi
  say application "$state,${release#*-},${before#*-},$last,$1"
}

for file in "$apps"/*/repository; do
  name=$(basename "${file%/repository}")
  if [ -f "$file" ] && [ "${1:-$name}" = "$name" ]; then examine "$name" & fi
done
wait
say outcome checked

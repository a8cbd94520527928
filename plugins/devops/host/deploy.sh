# deploy.sh APPLICATION COMMIT SECONDS. Once it holds the lock it writes only to
# its log, so it finishes, and goes back if it must, even if the connection drops.
commit=$2 patience=$3 releases_kept=5

need git tar flock timeout
enter "$1"
for name in restart health; do
  [ -x "$name" ] || refuse invalid_input "$home/$name must be an executable file"
done
[ ! -e build ] || [ -x build ] || refuse invalid_input "$home/build must be an executable file"
[ ! -e current ] || [ -L current ] || refuse invalid_input "$home/current must be a symbolic link, or absent"
mkdir -p releases && touch .lock || refuse forbidden "$home cannot be written to"
exec 9>>.lock
flock -n 9 || refuse conflict "another deployment or build of $1 is under way"

stage() {
  say stage "$1"
  echo "== $1"
}

# point LINK RELEASE changes a link in one step.
point() { ln -sfn "releases/$2" ".$1" && mv -fT ".$1" "$1"; }

start() {
  hook restart "$1" 120 || return
  deadline=$(($(date +%s) + patience))
  until hook health "$1" 10; do
    [ "$(date +%s)" -lt "$deadline" ] || return
    sleep 1
  done
}

prune() {
  ls releases | grep -E '^[0-9]+-[0-9a-f]+$' | sort -rn | tail -n +$((releases_kept + 1)) | while read -r old; do
    [ "$old" = "$previous" ] || rm -rf "releases/$old"
  done
}

deploy() {
  outcome=fetch_failed
  stage "Fetching $commit"
  mkdir "releases/$release" && unpack "$commit" "releases/$release" || return

  outcome=build_failed
  if [ -x build ]; then
    stage Building
    hook build "$release" 900 || return
  fi
  point current "$release" || return

  stage "Restarting and checking health"
  if start "$release"; then
    outcome=live
    [ -z "$previous" ] || point previous "$previous"
    prune
  elif [ -z "$previous" ]; then
    outcome=unhealthy
  else
    outcome=rollback_failed
    stage "Going back to ${previous#*-}"
    point current "$previous" && start "$previous" && outcome=rolled_back
  fi
}

previous=$(release_at current)
newest=$(ls releases | sed -n 's/^\([1-9][0-9]*\)-.*/\1/p' | sort -n | tail -n 1)
release=$((${newest:-0} + 1))-$commit

echo running >.outcome && rm -f deploy.log && touch deploy.log || refuse unavailable "$home cannot be written to"
deploy >>deploy.log 2>&1
[ "$(release_at current)" = "$release" ] || rm -rf "releases/$release" >>deploy.log 2>&1
echo "$outcome" >.outcome

say release "$release"
say previous "${previous#*-}"
say outcome "$outcome"
cat deploy.log >&2

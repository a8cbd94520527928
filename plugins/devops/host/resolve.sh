# resolve.sh APPLICATION [REF] lists what a name could mean in the repository.
need git timeout
enter "$1"
if [ -n "$2" ]; then
  refs=$(timeout 40 git ls-remote -- "$repository" "$2" "$2^{}") || refuse unavailable "the server cannot read the repository of $1"
  printf '%s\n' "$refs" | while read -r commit name; do say ref "$name" "$commit"; done
fi
say outcome listed

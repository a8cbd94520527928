# image.sh APPLICATION COMMIT ARGUMENT... runs `docker build` on one commit.
need git tar flock timeout docker
enter "$1"
commit=$2
shift 2

work=$(mktemp -d) && mkdir "$work/source" || refuse unavailable "the server cannot make a temporary folder"
trap 'rm -rf "$work"' EXIT
(timeout 600 flock 9 && unpack "$commit" "$work/source") 9>>.lock || refuse unavailable "$commit could not be fetched"

cd "$work/source" && timeout -k 5 1800 docker build --iidfile="$work/id" "$@" 8>&-
case $? in
0) say image "$(cat "$work/id")" && say outcome built ;;
124 | 137) say outcome timed_out ;;
*) say outcome failed ;;
esac

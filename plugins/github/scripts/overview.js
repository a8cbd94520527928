// GitHub answers 404 for a repository with no release, and 409 for one with no commits.
const unless = (code, otherwise) => (error) => {
  if (error.code !== code) throw error;
  return otherwise;
};

export async function overview({ owner, repo }, { call }) {
  const repository = await call("github.repository.get", { owner, repo });
  const [latestRelease, commits, issues, pulls] = await Promise.all([
    call("github.release.latest", { owner, repo }).catch(unless("not_found", null)),
    call("github.repository.commits", { owner, repo, limit: 5 }).catch(unless("conflict", { items: [] })),
    call("github.issue.list", { owner, repo, limit: 20 }),
    call("github.pull.list", { owner, repo, limit: 10 }),
  ]);
  return { repository, latestRelease, recentCommits: commits.items, openIssues: issues, openPulls: pulls };
}

-- +goose Up
-- A row is a skill, or the rules of a scope if its name is AGENTS.md.
CREATE TABLE skills (
    id      TEXT PRIMARY KEY,
    kind    TEXT NOT NULL,
    -- The space, person or agent. It is '' for the organisation.
    holder  TEXT NOT NULL,
    name    TEXT NOT NULL,
    head    INTEGER NOT NULL,
    UNIQUE (kind, holder, name)
);

CREATE TABLE skill_versions (
    skill_id    TEXT NOT NULL REFERENCES skills (id),
    number      INTEGER NOT NULL,
    -- Each path's sum and size. A version with no files is a removal.
    files       TEXT NOT NULL,
    -- The sum of its SKILL.md or AGENTS.md, or ''.
    main        TEXT NOT NULL,
    note        TEXT NOT NULL,
    restores    INTEGER NOT NULL,
    proposal_id TEXT NOT NULL,
    author_id   TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (skill_id, number)
);

CREATE TABLE skill_contents (
    sha256  TEXT PRIMARY KEY,
    content BYTEA NOT NULL
);

CREATE TABLE skill_proposals (
    id           TEXT PRIMARY KEY,
    kind         TEXT NOT NULL,
    holder       TEXT NOT NULL,
    name         TEXT NOT NULL,
    base         INTEGER NOT NULL,
    base_files   TEXT NOT NULL,
    files        TEXT NOT NULL,
    reason       TEXT NOT NULL,
    sources      TEXT NOT NULL,
    disclosed_by TEXT NOT NULL,
    asker_id     TEXT NOT NULL,
    agent_id     TEXT NOT NULL,
    run_id       TEXT NOT NULL,
    status       TEXT NOT NULL,
    decided_by   TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE INDEX skill_proposals_by_status ON skill_proposals (status, id);

-- The space whose skills and rules an agent has wherever it works.
CREATE TABLE skill_assignments (
    agent_id  TEXT PRIMARY KEY,
    space_id  TEXT NOT NULL,
    published BOOLEAN NOT NULL
);

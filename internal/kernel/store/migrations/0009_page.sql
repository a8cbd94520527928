-- +goose Up
CREATE TABLE pages (
    id         TEXT PRIMARY KEY REFERENCES resources (id),
    markdown   TEXT NOT NULL,
    version    BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

-- A version is the one before it, with all but a prefix and a suffix replaced.
-- A version is folded once the same person's next autosave stands for it.
CREATE TABLE page_versions (
    page_id       TEXT NOT NULL REFERENCES pages (id),
    version       BIGINT NOT NULL,
    prefix        BIGINT NOT NULL,
    suffix        BIGINT NOT NULL,
    middle        BYTEA NOT NULL,
    kind          TEXT NOT NULL,
    first_version BIGINT NOT NULL,
    folded        BOOLEAN NOT NULL,
    asker_id      TEXT NOT NULL,
    agent_id      TEXT NOT NULL,
    run_id        TEXT NOT NULL,
    execution_id  TEXT NOT NULL,
    at            BIGINT NOT NULL,
    PRIMARY KEY (page_id, version)
);

-- Where each comment thread is in the newest version of its page.
CREATE TABLE page_anchors (
    id      TEXT PRIMARY KEY,
    page_id TEXT NOT NULL REFERENCES pages (id),
    place   BIGINT NOT NULL,
    top     BIGINT NOT NULL,
    line    BIGINT NOT NULL,
    text    TEXT NOT NULL,
    in_use  BOOLEAN NOT NULL
);
CREATE INDEX page_anchors_by_page ON page_anchors (page_id);

-- The subject is a page or a comment.
CREATE TABLE mentions (
    subject   TEXT NOT NULL,
    person_id TEXT NOT NULL REFERENCES principals (id),
    times     BIGINT NOT NULL,
    excerpt   TEXT NOT NULL,
    PRIMARY KEY (subject, person_id)
);

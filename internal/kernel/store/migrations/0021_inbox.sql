-- +goose Up
-- A person has at most one notice about each subject.
CREATE TABLE notices (
    id        TEXT PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES principals (id),
    kind      TEXT NOT NULL,
    place     TEXT NOT NULL,
    thread    TEXT NOT NULL,
    subject   TEXT NOT NULL,
    excerpt   TEXT NOT NULL,
    from_id   TEXT NOT NULL,
    sources   TEXT NOT NULL,
    unread    BOOLEAN NOT NULL,
    at        BIGINT NOT NULL,
    UNIQUE (subject, person_id)
);
CREATE INDEX notices_by_person ON notices (person_id, id);
CREATE INDEX notices_unread ON notices (person_id, place) WHERE unread;

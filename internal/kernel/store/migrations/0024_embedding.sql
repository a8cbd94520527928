-- +goose Up
-- A text is kept only as its digest.
CREATE TABLE embedding_vectors (
    collection TEXT NOT NULL,
    model      TEXT NOT NULL,
    digest     TEXT NOT NULL,
    vector     BYTEA NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (collection, model, digest)
);

-- What all nodes together may spend on a collection in one day.
CREATE TABLE embedding_allowances (
    collection TEXT NOT NULL,
    day        TEXT NOT NULL,
    budget_id  TEXT NOT NULL,
    PRIMARY KEY (collection, day)
);

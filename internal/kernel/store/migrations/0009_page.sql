-- +goose Up
CREATE TABLE pages (
    id         TEXT PRIMARY KEY REFERENCES resources (id),
    markdown   TEXT NOT NULL,
    version    BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

package internet

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/html/charset"

	"atrium/internal/kernel/egress"
	"atrium/internal/kernel/fault"
)

const (
	userAgent    = "Atrium/1.0"
	maxBodyBytes = 5 << 20
	maxTextBytes = 200 << 10
)

// Document is the readable content of a web address.
type Document struct {
	URL         string `json:"url" doc:"The address after redirects."`
	Title       string `json:"title,omitempty"`
	ContentType string `json:"contentType"`
	Truncated   bool   `json:"truncated" doc:"Whether the text was cut short."`
	Text        string `json:"text" doc:"Markdown for an HTML page; any other text as it came."`
}

func fetch(ctx context.Context, client *http.Client, address string) (Document, error) {
	u, err := egress.ParseURL(address)
	if err != nil {
		return Document{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), http.NoBody)
	if err != nil {
		return Document{}, err
	}
	req.URL.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", "text/html, text/*;q=0.9, application/json;q=0.9, */*;q=0.1")

	resp, err := client.Do(req)
	if err != nil {
		return Document{}, unreachable(ctx, u.Redacted(), err)
	}
	defer resp.Body.Close()
	return read(ctx, resp)
}

func read(ctx context.Context, resp *http.Response) (Document, error) {
	doc := Document{URL: resp.Request.URL.Redacted()}
	if resp.StatusCode >= http.StatusMultipleChoices {
		return Document{}, refused(doc.URL, resp.StatusCode)
	}
	contentType := resp.Header.Get("Content-Type")
	doc.ContentType, _, _ = mime.ParseMediaType(contentType)
	if !isText(doc.ContentType) {
		return Document{}, fault.New(fault.InvalidInput, "%s is %s; only HTML, text, JSON and XML can be read",
			doc.URL, cmp.Or(doc.ContentType, "of no stated type"))
	}

	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBodyBytes))
	if err != nil {
		return Document{}, unreachable(ctx, doc.URL, err)
	}
	if strings.HasSuffix(doc.ContentType, "json") {
		contentType = "application/json; charset=utf-8" // JSON has no other.
	}
	encoding, _, _ := charset.DetermineEncoding(body, contentType)
	if doc.Text, err = encoding.NewDecoder().String(string(body)); err != nil {
		return Document{}, err
	}
	doc.Text = strings.TrimPrefix(doc.Text, "\uFEFF")

	if doc.ContentType == "text/html" || doc.ContentType == "application/xhtml+xml" {
		if doc.Title, doc.Text, err = readable(doc.Text, resp.Request.URL); err != nil {
			return Document{}, fault.New(fault.Unavailable, "%s cannot be read: %w", doc.URL, err)
		}
	}
	doc.Truncated = len(body) == maxBodyBytes || len(doc.Text) > maxTextBytes
	doc.Text = clip(doc.Text, maxTextBytes)
	return doc, nil
}

func isText(mediaType string) bool {
	kind, format, _ := strings.Cut(mediaType, "/")
	switch format[strings.LastIndex(format, "+")+1:] {
	case "json", "x-ndjson", "xml", "yaml", "javascript":
		return true
	default:
		return kind == "text"
	}
}

// clip cuts text to at most n bytes, between characters.
func clip(text string, n int) string {
	return strings.ToValidUTF8(text[:min(n, len(text))], "")
}

// unreachable explains a request that got no answer. The egress guard's own
// refusal says it best.
func unreachable(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fault.New(fault.Unavailable, "%s cannot be reached: %w", what, err)
}

// refused explains an HTTP error. It is never "unauthenticated" or "forbidden",
// which would seem to be about the caller's own rights.
func refused(what string, status int) error {
	code := fault.Unavailable
	switch status {
	case http.StatusNotFound, http.StatusGone:
		code = fault.NotFound
	case http.StatusTooManyRequests:
		code = fault.RateLimited
	}
	return fault.New(code, "%s answered HTTP %d %s", what, status, http.StatusText(status))
}

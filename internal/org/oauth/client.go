package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"atrium/internal/kernel/fault"
)

const (
	maxName = 100
	// maxRedirects bounds a client's redirect addresses together, in bytes.
	maxRedirects = 1500
	maxDocument  = 16 << 10
	clientSeal   = "oauth.client"
)

// Client is what a program says about itself.
type Client struct {
	ID           string   `json:"client_id,omitempty"`
	Name         string   `json:"client_name,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
}

// Register gives a client an id. The id is the registration itself, sealed, so
// that strangers, who may all register, cannot fill the database.
func (s *Server) Register(c Client) (Client, error) {
	c.ID = ""
	if err := c.check(); err != nil {
		return Client{}, err
	}
	registration, err := json.Marshal(c)
	c.ID = s.k.Vault.Seal(clientSeal, registration)
	return c, err
}

func (c Client) check() error {
	if len([]rune(c.Name)) > maxName || strings.ContainsFunc(c.Name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return refusal("invalid_client_metadata", "client_name is one line of at most %d characters", maxName)
	}
	if len(c.RedirectURIs) == 0 || len(strings.Join(c.RedirectURIs, " ")) > maxRedirects {
		return refusal("invalid_redirect_uri", "give redirect_uris, of at most %d bytes in all", maxRedirects)
	}
	for _, raw := range c.RedirectURIs {
		if u, err := url.Parse(raw); err != nil || !isRedirect(u) || strings.Contains(raw, "#") {
			return refusal("invalid_redirect_uri", "%.200q must use https, http on a loopback address, or an app's own scheme, with no user or fragment", raw)
		}
	}
	return nil
}

// browserSchemes are handled by the browser itself, and some would run as our page.
var browserSchemes = []string{"", "javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "view-source", "ftp", "ws", "wss"}

func isRedirect(u *url.URL) bool {
	switch {
	case u.User != nil || u.Opaque != "" || slices.Contains(browserSchemes, u.Scheme):
		return false
	case u.Scheme == "http":
		return isLoopback(u)
	}
	return u.Scheme != "https" || u.Hostname() != ""
}

func isLoopback(u *url.URL) bool {
	return u.Scheme == "http" && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// redirectsTo wants an exact match, but for the port of a loopback address,
// which a desktop program picks anew each time.
func (c Client) redirectsTo(target *url.URL) bool {
	return slices.ContainsFunc(c.RedirectURIs, func(raw string) bool {
		known, _ := url.Parse(raw) // It has been checked.
		if isLoopback(known) && known.Hostname() == target.Hostname() {
			known.Host = target.Host
		}
		return known.String() == target.String()
	})
}

// findClient also gives the host that vouches for the client, if one does.
func (s *Server) findClient(ctx context.Context, id string) (c Client, publisher string, err error) {
	if strings.Contains(id, "://") {
		return s.fetchClient(ctx, id)
	}
	registration, genuine := s.k.Vault.Unseal(clientSeal, id)
	if !genuine {
		return c, "", refusal("invalid_client", "this program is not registered here: remove the server from it, and add it again")
	}
	err = json.Unmarshal(registration, &c)
	c.ID = id
	return c, "", err
}

// fetchClient reads a client id metadata document.
func (s *Server) fetchClient(ctx context.Context, id string) (c Client, publisher string, err error) {
	u, err := url.Parse(id)
	// The egress guard still decides whether a loopback address may be reached.
	if err != nil || (u.Scheme != "https" && !isLoopback(u)) || u.User != nil || u.Fragment != "" || len(u.Path) < 2 || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return c, "", refusal("invalid_client", "a client_id that is an address must use https and have a plain path")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return c, "", err
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.web.Do(request)
	if fault.IsAny(err) {
		return c, "", fault.From(err)
	} else if err != nil {
		return c, "", fault.New(fault.Unavailable, "the program's description at %s could not be fetched", u.Host)
	}
	defer response.Body.Close()
	var document struct {
		Client
		AuthMethod string `json:"token_endpoint_auth_method"`
	}
	switch {
	case response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&document) != nil:
		err = refusal("invalid_client", "%.200s does not answer with a JSON document of at most %d KB", id, maxDocument>>10)
	case document.ID != id:
		err = refusal("invalid_client", "the document at %.200s describes another client_id", id)
	case cmp.Or(document.AuthMethod, "none") != "none":
		err = refusal("invalid_client", "only public clients can sign in: token_endpoint_auth_method must be none")
	default:
		err = document.check()
	}
	return document.Client, u.Host, err
}

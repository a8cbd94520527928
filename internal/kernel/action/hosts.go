package action

import (
	"net/url"
	"regexp"
	"strings"
)

// hostOf is a URL's host and port, spelt as [HostsIn] would. What cannot be
// read as a URL stands for itself, and so matches no named host.
func hostOf(address string) string {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return address
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.")
}

// hostLike matches whole words, email addresses and paths, so that no part of
// one is taken for a host. Its groups are a mailbox's name and the host.
var hostLike = regexp.MustCompile(`(?i)([\w.+-]*@)?((?:[\p{Latin}\w-]+(?:\.[\p{Latin}\w-]+)+|\blocalhost\b|\[[0-9a-f:]+\])(?::\d+)?)(?:[/?#][!-~]*)?`)

// HostsIn lists the outside hosts that a person's own words name.
func HostsIn(text string) []string {
	var hosts []string
	for _, match := range hostLike.FindAllStringSubmatch(text, -1) {
		if mailbox, host := match[1], match[2]; mailbox == "" {
			hosts = append(hosts, hostOf(host))
		}
	}
	return hosts
}

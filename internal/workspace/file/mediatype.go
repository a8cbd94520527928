package file

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

const (
	pdfType  = "application/pdf"
	docxType = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	xlsxType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// The first bytes of these formats often show only that they are text, or that
// they are packed. A damaged or encrypted document is then known by its name.
var (
	textTypes   = map[string]string{".txt": "text/plain", ".md": "text/markdown", ".csv": "text/csv", ".tsv": "text/tab-separated-values"}
	packedTypes = map[string]string{".pdf": pdfType, ".docx": docxType, ".xlsx": xlsxType}
)

// detect finds what content is. What its sender claimed is never asked.
func detect(content io.Reader, extension string) (string, error) {
	found, err := mimetype.DetectReader(content)
	mediaType, _, _ := strings.Cut(found.String(), ";")
	switch mediaType {
	case "text/plain", "text/csv", "text/tab-separated-values":
		return cmp.Or(textTypes[extension], packedTypes[extension], mediaType), err
	case "application/octet-stream", "application/zip", "application/x-ole-storage":
		return cmp.Or(packedTypes[extension], mediaType), err
	}
	return mediaType, err
}

var extensionPattern = regexp.MustCompile(`\.[0-9]?[a-z][a-z0-9]{0,7}$`)

// extensionOf is a name's ending, such as ".pdf". "Quote v1.2" has none.
func extensionOf(name string) string {
	return extensionPattern.FindString(strings.ToLower(strings.TrimSpace(name)))
}

func isText(mediaType string) bool {
	for t := mimetype.Lookup(mediaType); t != nil; t = t.Parent() {
		if t.Is("text/plain") {
			return true
		}
	}
	return strings.HasPrefix(mediaType, "text/")
}

func isPicture(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/tiff":
		return true
	}
	return false
}

// isSafeInline reports whether a browser shows the type without running anything in it.
func isSafeInline(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/avif", pdfType, "text/plain":
		return true
	}
	return strings.HasPrefix(mediaType, "audio/") || strings.HasPrefix(mediaType, "video/")
}

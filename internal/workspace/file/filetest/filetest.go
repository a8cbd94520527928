// Package filetest makes small, real documents for tests.
package filetest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// PDF is a document with one page for each list of drawing operators. The font is /F.
func PDF(pages ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"}
	var kids strings.Builder
	for _, page := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F 3 0 R >> >> /Contents %d 0 R >>", len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(page), page))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", &kids, len(pages))

	var body, index strings.Builder
	body.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", body.Len())
		fmt.Fprintf(&body, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[2]d /Root 1 0 R >>\nstartxref\n%[4]d\n%%%%EOF\n", &body, len(objects)+1, &index, body.Len())
}

// At is the operators that draw text at a point of a page.
func At(x, y int, text string) string {
	return fmt.Sprintf("BT /F 12 Tf %d %d Td (%s) Tj ET\n", x, y, text)
}

// Locked gives a PDF a password.
func Locked(pdf string) string {
	key := strings.Repeat("5a", 32)
	return strings.Replace(pdf, "/Root", fmt.Sprintf("/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%[1]s> >> /Root", key), 1)
}

// DOCX is a Word document with the given body.
func DOCX(t testing.TB, body string) string {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.Create("word/document.xml")
	require.NoError(t, err)
	_, err = io.WriteString(part, `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>`+body+`</w:body></w:document>`)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return file.String()
}

// Paragraph is part of the body of a [DOCX].
func Paragraph(text string) string { return "<w:p><w:r><w:t>" + text + "</w:t></w:r></w:p>" }

// Table is part of the body of a [DOCX].
func Table(rows ...[]string) string {
	var table strings.Builder
	for _, row := range rows {
		table.WriteString("<w:tr>")
		for _, cell := range row {
			table.WriteString("<w:tc>" + Paragraph(cell) + "</w:tc>")
		}
		table.WriteString("</w:tr>")
	}
	return "<w:tbl>" + table.String() + "</w:tbl>"
}

// PNG is a picture of one colour.
func PNG(t testing.TB, width, height int, fill color.Color) string {
	t.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return file.String()
}

// Colour names the colour in the middle of an encoded picture.
func Colour(encoded []byte) string {
	picture, _, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		return err.Error()
	}
	r, g, b, _ := picture.At(picture.Bounds().Dx()/2, picture.Bounds().Dy()/2).RGBA()
	const half = 1 << 15
	return map[[3]bool]string{{}: "black", {true}: "red", {false, true}: "green", {false, false, true}: "blue", {true, true, true}: "white"}[[3]bool{r > half, g > half, b > half}]
}

package document

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"atrium/internal/kernel/fault"
)

const (
	// MaxPages bounds the pages whose text is read. Any page can be rendered.
	MaxPages = 1000
	// maxLetters bounds the letters on one page.
	maxLetters = 200_000

	textTimeLimit   = time.Minute
	renderTimeLimit = 30 * time.Second
)

// pdf is an open PDF.
type pdf struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
}

func (p pdf) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: p.document, Index: index}}
}

// Text reads a PDF's text, page by page. If a limit or a damaged page stops it
// part of the way, it gives what it has.
func (e *PDFEngine) Text(ctx context.Context, file io.ReadSeeker, size int64) (text Text, err error) {
	err = e.read(ctx, file, size, textTimeLimit, func(p pdf) error {
		text.PageCount = p.pages
		for i := 0; i < min(p.pages, MaxPages) && !text.Cut; i++ {
			page, err := p.text(i)
			if err != nil {
				return err
			}
			text.add(page)
		}
		return nil
	})
	text.Cut = text.Cut || len(text.Pages) < text.PageCount
	if text.size > 0 && fault.Is(err, fault.InvalidInput) {
		return text, nil
	}
	return text, err
}

func (p pdf) text(index int) (string, error) {
	// Counted first, because the letters are gathered outside the engine's bounded memory.
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p.page(index)})
	if err != nil {
		return "", err
	}
	letters, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	if letters.Count > maxLetters {
		return "", unreadable("page %d of the PDF has more than the limit of %d letters", index+1, maxLetters)
	}
	if _, err := p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}); err != nil {
		return "", err
	}
	found, err := p.GetPageTextStructured(&requests.GetPageTextStructured{Page: p.page(index), Mode: requests.GetPageTextStructuredModeChars})
	if err != nil {
		return "", err
	}
	return layOut(found.Chars), nil
}

// Render draws a page of a PDF as a JPEG. The first page is 1.
func (e *PDFEngine) Render(ctx context.Context, file io.ReadSeeker, size int64, page int) (picture []byte, err error) {
	err = e.read(ctx, file, size, renderTimeLimit, func(p pdf) error {
		if page < 1 || page > p.pages {
			return fault.New(fault.NotFound, "there is no page %d: the PDF has %d", page, p.pages)
		}
		drawn, err := p.RenderPageInPixels(&requests.RenderPageInPixels{
			Page: p.page(page - 1), Width: longSide, Height: longSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: true,
		})
		if err != nil {
			return err
		}
		defer drawn.Cleanup()
		picture, err = encode(drawn.Result.RenderedImage)
		return err
	})
	return picture, err
}

// read opens a PDF for work, and puts whatever goes wrong with it into words.
func (e *PDFEngine) read(ctx context.Context, file io.ReadSeeker, size int64, limit time.Duration, work func(pdf) error) error {
	return e.run(ctx, limit, func(instance pdfium.Pdfium) error {
		p, err := openPDF(instance, file, size)
		if err == nil {
			err = work(p)
		}
		if _, said := errors.AsType[*fault.Error](err); said || err == nil {
			return err
		}
		if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
			return unreadable("the PDF is protected by a password")
		}
		return unreadable("the PDF is damaged, or needs more than the limit of %d MB of memory", pdfMemory>>20)
	})
}

func openPDF(instance pdfium.Pdfium, file io.ReadSeeker, size int64) (pdf, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{FileReader: file, FileReaderSize: size})
	if err != nil {
		return pdf{}, err
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return pdf{}, err
	}
	return pdf{instance, opened.Document, count.PageCount}, nil
}

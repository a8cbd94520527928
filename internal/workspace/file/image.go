package file

import (
	"context"
	"io"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/file/document"
)

// ImageType is the media type of every page image.
const ImageType = "image/jpeg"

// Image refers to a page of a PDF, or to a picture. An action that has read the
// file can list these under "images" in its output, and a model is shown them.
type Image struct {
	File    string `json:"file"`
	Version int    `json:"version"`
	Page    int    `json:"page"`
	URL     string `json:"url"`
}

// LoadImage draws an image, if the caller may read its file now.
func (f *Files) LoadImage(ctx context.Context, caller access.Caller, image Image) ([]byte, error) {
	if err := f.Access.Require(ctx, caller, image.File, access.Viewer); err != nil {
		return nil, err
	}
	v, err := f.find(ctx, image.File, image.Version)
	if err != nil {
		return nil, err
	}
	return f.Render(ctx, v.SHA256, v.MediaType, image.Page)
}

// pageOf is one page of some content.
type pageOf struct {
	sum  string
	page int
}

// Render draws a page of the content with a sum, whoever asks. Like
// [Files.Bytes], it is for a route that an action has just given that sum to.
func (f *Files) Render(ctx context.Context, sum, mediaType string, page int) ([]byte, error) {
	switch {
	case mediaType != pdfType && !isPicture(mediaType):
		return nil, fault.New(fault.InvalidInput, "only a PDF or a picture has page images, and this is %s", mediaType)
	case mediaType != pdfType && page != 1:
		return nil, fault.New(fault.NotFound, "there is no page %d: a picture has one", page)
	}
	if image, known := f.drawn.Get(pageOf{sum, page}); known {
		return image, nil
	}
	image, err := f.draw(ctx, sum, mediaType, page)
	if err == nil {
		f.drawn.Add(pageOf{sum, page}, image)
	}
	return image, err
}

func (f *Files) draw(ctx context.Context, sum, mediaType string, page int) ([]byte, error) {
	if err := f.painters.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.painters.Release(1)
	content, err := f.blobs.Open(ctx, sum)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if mediaType != pdfType {
		return document.Picture(content)
	}
	size, err := content.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return f.pdfs.Render(ctx, content, size, page)
}

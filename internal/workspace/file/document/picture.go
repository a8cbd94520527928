package document

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"io"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // The one common format that imaging lacks.
)

const (
	// longSide is the size of a page image, in pixels. Models scale down what is
	// larger, and small print is still legible.
	longSide = 1568
	// maxPixels bounds the memory that decoding a picture takes.
	maxPixels = 64_000_000
)

// Picture gives a picture as a JPEG that is upright and no larger than a page image.
func Picture(file io.ReadSeeker) ([]byte, error) {
	size, _, err := image.DecodeConfig(file)
	if err != nil {
		return nil, unreadable("the picture is damaged")
	}
	if int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, unreadable("the picture has more than the limit of %d megapixels", maxPixels/1_000_000)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	picture, err := imaging.Decode(file, imaging.AutoOrientation(true))
	if err != nil {
		return nil, unreadable("the picture is damaged")
	}
	return encode(imaging.Fit(picture, longSide, longSide, imaging.Linear))
}

// encode lays a picture on white first, or what is transparent would be black.
func encode(picture image.Image) ([]byte, error) {
	paper := imaging.New(picture.Bounds().Dx(), picture.Bounds().Dy(), color.White)
	var out bytes.Buffer
	err := jpeg.Encode(&out, imaging.Overlay(paper, picture, image.Point{}, 1), &jpeg.Options{Quality: 85})
	return out.Bytes(), err
}

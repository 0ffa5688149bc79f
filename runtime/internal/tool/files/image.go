package files

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"os"

	"github.com/subagentd/subagentd/runtime/internal/llm"
)

// The strictest model API takes 5 MiB of base64, and 8000 pixels a side. An
// image that it refuses would fail every later turn of the child.
const (
	maxImageBytes = 5 << 20 / 4 * 3
	maxImageSide  = 8000
)

// ErrImageTooLarge says that an image has more bytes than every model API takes.
var ErrImageTooLarge = errors.New("the image is over the limit of 3.75 MiB; use a smaller copy")

// Image makes a block of a PNG, JPEG, GIF or WebP image, which it tells by content.
func Image(data []byte) (llm.Block, error) {
	mimeType := imageType(data)
	if mimeType == "" {
		return llm.Block{}, errors.New("not a PNG, JPEG, GIF or WebP image")
	}
	if len(data) > maxImageBytes {
		return llm.Block{}, ErrImageTooLarge
	}
	var size image.Config
	var err error
	switch mimeType {
	case "image/png":
		size, err = png.DecodeConfig(bytes.NewReader(data))
	case "image/jpeg":
		size, err = jpeg.DecodeConfig(bytes.NewReader(data))
	case "image/gif":
		size, err = gif.DecodeConfig(bytes.NewReader(data))
	}
	if _, merelyRare := errors.AsType[jpeg.UnsupportedError](err); err != nil && !merelyRare {
		return llm.Block{}, fmt.Errorf("the image is damaged: %w", err)
	}
	if max(size.Width, size.Height) > maxImageSide {
		return llm.Block{}, fmt.Errorf("the image is %dx%d pixels, over the limit of %d a side; use a smaller copy", size.Width, size.Height, maxImageSide)
	}
	return llm.Block{Type: llm.BlockImage, MIMEType: mimeType, Data: base64.StdEncoding.EncodeToString(data)}, nil
}

// ImageFile is Image for a regular file, of which it reads no more than the limit.
func ImageFile(path string) (llm.Block, error) {
	if _, err := statFile(path); err != nil {
		return llm.Block{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return llm.Block{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxImageBytes+1))
	if err != nil {
		return llm.Block{}, err
	}
	return Image(data)
}

func imageType(head []byte) string {
	has := func(at int, magic string) bool { return len(head) > at && bytes.HasPrefix(head[at:], []byte(magic)) }
	switch {
	case has(0, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case has(0, "\xff\xd8\xff"):
		return "image/jpeg"
	case has(0, "GIF87a"), has(0, "GIF89a"):
		return "image/gif"
	case has(0, "RIFF") && has(8, "WEBPVP8"):
		return "image/webp"
	default:
		return ""
	}
}

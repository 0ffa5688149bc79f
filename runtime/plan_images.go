package runtime

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/subagentd/subagentd/catalog/disk"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/tool/files"
)

// Sizes are of base64. A task's must fit the smallest request limit of the model APIs, 32 MB.
const (
	maxTaskImages     = 20
	maxTaskImageBytes = 24 << 20
	maxRunImageBytes  = 256 << 20
)

// imageCache holds a run's images, each once however many items name it.
type imageCache struct {
	blocks map[protocol.Image]llm.Block
	bytes  int
}

// attachImages reads an item's images now, so that a bad one is found before anything is spent.
func (p *plan) attachImages(planned *item, images []protocol.Image) error {
	if images == nil {
		images = p.params.Images
	}
	if len(images) > maxTaskImages {
		return protocol.Errorf(protocol.CodeLimitExceeded, "the task has %d images", len(images)).
			WithHint("give at most %d, or split them among tasks", maxTaskImages)
	}
	if vision := planned.model.Vision; len(images) > 0 && vision != nil && !*vision {
		return invalid("%s does not take images", planned.model).
			WithHint("choose a model that does, or correct vision in the profile")
	}
	size := 0
	for i, image := range images {
		block, err := p.images.load(image, p.root)
		if err != nil {
			return fmt.Errorf("images[%d]: %w", i, err)
		}
		if size += len(block.Data); size > maxTaskImageBytes {
			return protocol.Errorf(protocol.CodeLimitExceeded, "the task's images have more than %d MiB", maxTaskImageBytes>>20/4*3).
				WithHint("use smaller copies, or split them among tasks")
		}
		planned.images = append(planned.images, block)
	}
	return nil
}

// taskMessage is the first thing that a child is told.
func (it *item) taskMessage() llm.Message {
	message := llm.UserText(it.task)
	if it.schema != nil {
		message = llm.UserText(it.task + "\n\n" + it.schema.Instruction())
	}
	message.Content = append(message.Content, it.images...)
	return message
}

func (c *imageCache) load(image protocol.Image, root string) (llm.Block, error) {
	if block, found := c.blocks[image]; found {
		return block, nil
	}
	block, err := readImage(image, root)
	if err != nil {
		return block, err
	}
	if c.bytes += len(block.Data); c.bytes > maxRunImageBytes {
		return block, protocol.Errorf(protocol.CodeLimitExceeded, "the run's images have more than %d MiB", maxRunImageBytes>>20/4*3).
			WithHint("split it into several runs")
	}
	if c.blocks == nil {
		c.blocks = map[protocol.Image]llm.Block{}
	}
	block.Required = true
	c.blocks[image] = block
	return block, nil
}

func readImage(image protocol.Image, root string) (block llm.Block, err error) {
	subject := "data"
	switch {
	case (image.Path == "") == (image.Data == ""):
		return block, invalid("an image needs exactly one of path and data").WithHint(`give {"path": …} or {"data": base64}`)
	case image.Data != "":
		block, err = decodeImage(image.Data)
	case strings.Contains(fromFileURL(image.Path), "://"):
		return block, invalid("path is a URL, and none is fetched").WithHint("give a file's path, or its content as data")
	default:
		subject = protocol.Quote(image.Path)
		block, err = files.ImageFile(disk.RealPath(hostPath(image.Path, root)))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err == nil:
		return block, nil
	case errors.Is(err, fs.ErrNotExist):
		return block, protocol.Errorf(protocol.CodeNotFound, "%s does not exist", subject).
			WithHint("give a path that is absolute or relative to %s; base64 goes in data", root)
	case errors.Is(err, files.ErrImageTooLarge):
		return block, protocol.Errorf(protocol.CodeLimitExceeded, "%s: %v", subject, err)
	}
	return block, invalid("%s: %v", subject, err).WithHint("give a whole PNG, JPEG, GIF or WebP image")
}

// decodeImage takes base64 as tools write it: in a data: URL, wrapped in lines, URL-safe or unpadded.
func decodeImage(encoded string) (llm.Block, error) {
	if header, payload, found := strings.Cut(encoded, ","); found && strings.HasPrefix(strings.ToLower(header), "data:") {
		encoded = payload
	}
	encoded = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\t", "").Replace(encoded)
	data, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return llm.Block{}, errors.New("not base64")
	}
	return files.Image(data)
}

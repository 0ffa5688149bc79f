package mcpserve

import (
	"errors"
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/subagentd/subagentd/protocol"
)

// transport screens the client's lines, because the SDK ends the session at the first one that it can't read.
// A file orders concurrent writes, so our replies never split one of the SDK's.
func transport(in io.Reader, out *os.File) mcp.Transport {
	screened, accepted := io.Pipe()
	go func() { accepted.CloseWithError(screen(protocol.NewReader(in), accepted, out)) }()
	return &mcp.IOTransport{Reader: screened, Writer: out, MaxLineLength: -1}
}

func screen(lines *protocol.Reader, accepted, replies io.Writer) error {
	for {
		message, err := lines.Read()
		line, to := message.Line(), accepted
		if err == nil {
			if _, refused := jsonrpc.DecodeMessage(line); refused != nil {
				if message.Method == "" {
					continue // A reply is never answered.
				}
				err = protocol.Errorf(protocol.CodeInvalidRequest, "%v", refused)
			}
		}
		if fault, ok := errors.AsType[*protocol.Error](err); ok {
			// Its hint is about subagentd's own protocol.
			line, to = protocol.Message{ID: message.ID, Error: protocol.Errorf(fault.Code, "%s", fault.Message)}.Line(), replies
		} else if err != nil {
			return err
		}
		if _, err := to.Write(line); err != nil {
			return err
		}
	}
}

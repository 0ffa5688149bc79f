package catalog

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/subagentd/subagentd/catalog/internal/scan"
	"github.com/subagentd/subagentd/catalog/internal/textfile"
	"github.com/subagentd/subagentd/protocol"
)

func diagnose(severity protocol.Severity, path string, line int, err *protocol.Error) protocol.Diagnostic {
	return protocol.Diagnostic{Severity: severity, Code: err.Code, Message: err.Message, Path: path, Line: line, Hint: err.Hint}
}

// readFault words a failure to read a file or a folder, whose path the diagnostic carries.
func readFault(code protocol.ErrorCode, what string, err error) *protocol.Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	fault := protocol.Errorf(code, "cannot read %s: %v", what, err)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return fault.WithHint("move reference material to files that the child can read")
	case errors.Is(err, textfile.ErrNotRegular):
		return fault.WithHint("replace it with a text file, or remove it")
	case errors.Is(err, scan.ErrBrokenLink), errors.Is(err, syscall.ELOOP):
		return fault.WithHint("repair the link, or remove it")
	case errors.Is(err, syscall.ENOTDIR):
		return fault.WithHint("a file is in the folder's place; move it away")
	}
	return fault.WithHint("check that it exists and that you may read it")
}

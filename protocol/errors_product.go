package protocol

// Reasons why an item that ran in another product did not complete.
const (
	// CodeProductUnavailable means that the program is missing or cannot start.
	CodeProductUnavailable ErrorCode = "PRODUCT_UNAVAILABLE"
	// CodeProductAuth means that the product is not logged in, or its key was refused.
	CodeProductAuth ErrorCode = "PRODUCT_AUTH"
	// CodeProductExited means that the program ended before its result.
	CodeProductExited ErrorCode = "PRODUCT_EXITED"
	// CodeProductProtocol means that the program's output is not the product's protocol.
	CodeProductProtocol ErrorCode = "PRODUCT_PROTOCOL"
	// CodeProductError is a failure that the product itself reported.
	CodeProductError ErrorCode = "PRODUCT_ERROR"
)

// CodeProductWarning marks a diagnostic from or about a product.
const CodeProductWarning ErrorCode = "PRODUCT_WARNING"

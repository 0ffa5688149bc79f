// Package models takes one turn with a model, over whichever API its endpoint speaks.
package models

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/subagentd/subagentd/catalog/profile"
	"github.com/subagentd/subagentd/protocol"
	"github.com/subagentd/subagentd/runtime/internal/llm"
	"github.com/subagentd/subagentd/runtime/internal/models/completions"
	"github.com/subagentd/subagentd/runtime/internal/models/messages"
	"github.com/subagentd/subagentd/runtime/internal/models/responses"
	"github.com/subagentd/subagentd/runtime/internal/models/script"
	"github.com/subagentd/subagentd/runtime/internal/models/wire"
)

const (
	maxBackoff = 30 * time.Second
	// maxRetryAfter is the longest wait that a server can ask for; past it, the turn fails at once.
	maxRetryAfter = 2 * time.Minute
)

// Caller calls models over one pool of connections. It is safe for concurrent use.
type Caller struct {
	mu     sync.Mutex // guards both fields
	client *http.Client
	// learned holds the form of request that last worked, where that isn't the usual one.
	learned map[formKey]form
}

// NewCaller returns a Caller that opens nothing until its first turn.
func NewCaller() *Caller { return &Caller{} }

// Close closes idle connections. Turns in flight end with their contexts.
func (c *Caller) Close() {
	c.mu.Lock()
	client := c.client
	c.mu.Unlock()
	if client != nil {
		client.CloseIdleConnections()
	}
}

func (c *Caller) httpClient() *http.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == nil {
		c.client = wire.NewClient()
	}
	return c.client
}

// Turn sends request and waits for the whole answer, retrying what is worth it.
// An error is a *protocol.Error that holds no secret: ABORTED or TIMEOUT when ctx ends first.
func (c *Caller) Turn(ctx context.Context, model profile.Model, request llm.Request, observer llm.Observer) (llm.Response, error) {
	turn := c.converse
	if model.Endpoint.API == protocol.APIScript {
		turn = script.Turn
	}
	response, err := turn(ctx, model, request, observer)
	if model.Endpoint.API == protocol.APIScript {
		response.Usage.Turns = 1
	}
	if err != nil && ctx.Err() != nil {
		err = interrupted(ctx)
	}
	response.Message.Role = llm.RoleAssistant
	response.Message.API, response.Message.Provider, response.Message.Model = model.Endpoint.API, model.Endpoint.Name, model.ID
	response.Usage = price(response.Usage, model.Cost)
	return response, err
}

// converse makes attempts until one succeeds or none is left.
func (c *Caller) converse(ctx context.Context, model profile.Model, request llm.Request, observer llm.Observer) (llm.Response, error) {
	key := formKey{model.Endpoint.API, model.Endpoint.BaseURL, model.ID, request.Thinking}
	current := c.recall(key)
	var spent protocol.Usage
	for attempt, retries := 1, 0; ; attempt++ {
		response, fault := c.attempt(ctx, model, current.apply(model, request), current.Quirks, observer)
		response.ContextTokens = int(wire.Count(totalTokens(response.Usage)))
		spent = spent.Add(response.Usage)
		if fault == nil || !fault.Unserved {
			spent.Turns = 1
		}
		response.Usage = spent
		if fault == nil {
			if attempt > 1 {
				c.remember(key, current)
			}
			return response, nil
		}
		if ctx.Err() != nil {
			return response, ctx.Err()
		}
		var delay time.Duration
		switch change := current.adapt(fault, model, request); {
		case change != "":
			fault.Hint = change
		case !fault.Retry || retries >= model.Endpoint.MaxRetries:
			return response, explain(fault, model, retries+1)
		case fault.RetryAfter > maxRetryAfter:
			fault.Hint = "the server asks to wait " + fault.RetryAfter.Round(time.Second).String() + "; try again then"
			return response, explain(fault, model, retries+1)
		default:
			if delay = fault.RetryAfter; delay == 0 {
				delay = backoff(model.Endpoint.RetryDelay, retries)
			}
			retries++
		}
		if observer.Retrying != nil {
			observer.Retrying(attempt, delay.Milliseconds(), explain(fault, model, 1))
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return llm.Response{Usage: spent}, ctx.Err()
		}
	}
}

func (c *Caller) attempt(ctx context.Context, model profile.Model, request llm.Request, quirks wire.Quirks, observer llm.Observer) (llm.Response, *wire.Fault) {
	address, fault := wire.Address(model.Endpoint, quirks.OtherPath)
	if fault != nil {
		return llm.Response{}, fault
	}
	exchange := wire.NewExchange(ctx, c.httpClient(), model.Endpoint, address)
	draft := &wire.Draft{Observer: observer}
	err := stream(ctx, wire.Call{Model: model, Request: request, Quirks: quirks, Exchange: exchange, Draft: draft})
	exchange.Close(err == nil)

	response := llm.Response{Usage: draft.Usage}
	response.Message.Content, response.Stop = draft.Finish(err != nil)
	if err != nil && !errors.As(err, &fault) {
		fault = &wire.Fault{Code: protocol.CodeModelError, Message: "cannot make the request: " + err.Error(), Hint: "check the provider's settings and the tools' schemas"}
	}
	return response, fault
}

func stream(ctx context.Context, call wire.Call) error {
	switch api := call.Model.Endpoint.API; api {
	case protocol.APIOpenAICompletions:
		return completions.Stream(ctx, call)
	case protocol.APIOpenAIResponses:
		return responses.Stream(ctx, call)
	case protocol.APIAnthropicMessages:
		return messages.Stream(ctx, call)
	default:
		return errors.New("unknown api " + string(api))
	}
}

// backoff doubles with each retry. The jitter keeps a batch's children from returning all at once.
func backoff(first time.Duration, retries int) time.Duration {
	delay := min(min(first, maxBackoff)<<min(retries, 16), maxBackoff)
	return delay + time.Duration(rand.Float64()*float64(delay)/4)
}

func interrupted(ctx context.Context) *protocol.Error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return protocol.Errorf(protocol.CodeTimeout, "the time limit passed while waiting for the model")
	}
	return protocol.Errorf(protocol.CodeAborted, "aborted while waiting for the model")
}

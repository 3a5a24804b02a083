// Order measures what the order of samples is worth to a server's prompt cache.
// The script beside it, run, starts a fresh server for each of its steps:
//
//	order record FILE COMMAND...   runs COMMAND, one sample at a time, and keeps its requests
//	order replay FILE [SEED]       sends them again; with a seed, the samples are shuffled
//
// Both find the server in OPENAI_BASE_URL and its model in THINKYEVAL_MODEL.
//
// The script needs an idle machine. It tries a server that caches one prefix, and one
// that caches many. Order can only help the first, since the second reads each prefix once in any order.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
)

// A sample is the bodies of one turn's requests, which stay together in any order.
type sample []json.RawMessage

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "order:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	server, err := url.Parse(os.Getenv("OPENAI_BASE_URL"))
	switch {
	case err != nil || server.Host == "":
		return errors.New("OPENAI_BASE_URL names no server; use bench/order/run")
	case len(args) > 2 && args[0] == "record":
		return recordTo(args[1], server, append(args[2:], "--model", os.Getenv("THINKYEVAL_MODEL")))
	case (len(args) == 2 || len(args) == 3) && args[0] == "replay":
		return replayFrom(args[1], server, args[2:])
	}
	return errors.New("usage: order record FILE COMMAND..., or order replay FILE [SEED]")
}

func recordTo(path string, server *url.URL, command []string) error {
	samples, err := record(server, command)
	if err != nil {
		return err
	}
	text, err := json.Marshal(samples)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}

func replayFrom(path string, server *url.URL, seed []string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var samples []sample
	if err := json.Unmarshal(text, &samples); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(seed) > 0 {
		n, err := strconv.ParseUint(seed[0], 10, 64)
		if err != nil {
			return fmt.Errorf("the seed: %w", err)
		}
		shuffle(samples, n)
	}
	total, err := replay(server, samples)
	if err == nil {
		fmt.Println(total)
	}
	return err
}

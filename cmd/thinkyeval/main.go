// Command thinkyeval tests how an assistant picks its tools.
package main

import (
	"os"

	"github.com/thinkyeval/thinkyeval/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}

// Package deploy tests the templates beside it. It is a module of its own, so
// that thinkyeval does not depend on Kubernetes or actionlint.
package deploy

package outbound

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// A Network is how a Client makes connections.
type Network struct {
	AllowPrivate bool
	Resolve      func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial         func(ctx context.Context, network, address string) (net.Conn, error)
}

// System returns the machine's own Network.
func System(allowPrivate bool) Network {
	dialer := &net.Dialer{Timeout: 5 * time.Second}
	return Network{allowPrivate, net.DefaultResolver.LookupNetIP, dialer.DialContext}
}

// connect dials the very addresses that it has checked. Resolving once
// leaves a name no chance to answer differently the second time.
func (n Network) connect(ctx context.Context, network, address string) (net.Conn, error) {
	if n.AllowPrivate {
		return n.Dial(ctx, network, address)
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := n.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(addrs, isPrivate) {
		return nil, fmt.Errorf("%s is a private, loopback or link-local address, which needs serve --allow-private", host)
	}
	err = errors.New(host + " has no address")
	for _, addr := range addrs {
		var conn net.Conn
		if conn, err = n.Dial(ctx, network, net.JoinHostPort(addr.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// reserved are the ranges, beyond those that netip knows, that reach no public
// host or that can carry a private IPv4 address inside an IPv6 one.
var reserved = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, prefix := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"::/96", "::ffff:0:0:0/96", "64:ff9b::/32", "100::/64", "2001::/32", "2002::/16", "fec0::/10",
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(prefix))
	}
	return prefixes
})

func isPrivate(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return !addr.IsGlobalUnicast() || addr.IsPrivate() ||
		slices.ContainsFunc(reserved(), func(p netip.Prefix) bool { return p.Contains(addr) })
}

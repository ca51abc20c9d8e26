package toolchain

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"

	"software.sslmate.com/src/go-pkcs12"
)

// The places where Linux distributions keep their certificate authorities.
var caBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt",
	"/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem",
	"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
	"/etc/ssl/cert.pem",
}

// JavaTrust writes the machine's certificate authorities into dir, as a trust
// store, and returns the flags that make a JVM use it. A JDK from conda-forge
// has a store of its own, which lacks the authority of a proxy or a mirror.
// SSL_CERT_FILE replaces the machine's bundle. With no bundle, there are no flags.
func JavaTrust(dir string) ([]string, error) {
	certs, err := machineAuthorities()
	if err != nil || len(certs) == 0 {
		return nil, err
	}
	// Java keeps one entry per name, and a renewed authority has the old one's subject.
	entries := make([]pkcs12.TrustStoreEntry, len(certs))
	for i, cert := range certs {
		entries[i] = pkcs12.TrustStoreEntry{Cert: cert, FriendlyName: fmt.Sprint("ca", i)}
	}
	data, err := pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
	if err != nil {
		return nil, fmt.Errorf("make a trust store for Java: %w", err)
	}
	path := filepath.Join(dir, "truststore.p12")
	return []string{
		"-Djavax.net.ssl.trustStore=" + path, "-Djavax.net.ssl.trustStoreType=PKCS12",
	}, os.WriteFile(path, data, 0o644)
}

func machineAuthorities() ([]*x509.Certificate, error) {
	if path := os.Getenv("SSL_CERT_FILE"); path != "" {
		certs := readCertificates(path)
		if len(certs) == 0 {
			return nil, fmt.Errorf("SSL_CERT_FILE is %s, which is not a file of PEM certificates", path)
		}
		return certs, nil
	}
	for _, path := range caBundles {
		if certs := readCertificates(path); len(certs) > 0 {
			return certs, nil
		}
	}
	return nil, nil
}

func readCertificates(path string) []*x509.Certificate {
	rest, _ := os.ReadFile(path) // what cannot be read holds none
	var certs []*x509.Certificate
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return certs
		}
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			certs = append(certs, cert)
		}
	}
}

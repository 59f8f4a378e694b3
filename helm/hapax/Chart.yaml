apiVersion: v2
name: hapax
description: Multi-tenant storage that deduplicates and encrypts inside an enclave
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"

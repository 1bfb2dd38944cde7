"""Kotlin's `by lazy` works its value out in order to be written, which would change the original."""

from __future__ import annotations

BY_FIELDS = ["kotlin.SafePublicationLazyImpl", "kotlin.SynchronizedLazyImpl", "kotlin.UnsafeLazyImpl"]

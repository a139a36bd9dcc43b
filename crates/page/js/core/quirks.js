// For the few differences between engines that no feature test can tell.

export const IS_WEBKIT = navigator.vendor.startsWith("Apple");

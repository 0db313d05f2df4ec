"""Binary RST trees and their file formats."""
